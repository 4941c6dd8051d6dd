"""What the menus and buttons do: opening, saving, running, exporting."""
