"""The bundle's entry point."""

from mmdesk.cli import main

if __name__ == "__main__":
    main()
