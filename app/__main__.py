"""`python -m app`, which is how torchrun starts the command."""

from app.cli import main

if __name__ == "__main__":
    main(prog_name="chestscribe")
