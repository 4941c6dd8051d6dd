"""What the window adds for table steps and data preparation: their menus, and a preview before they are applied."""
