"""`python -m kwspot`."""

from kwspot.cli.main import main

if __name__ == "__main__":
    main()
