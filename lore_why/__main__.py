"""The `lore` and `lore-why` executables."""

import sys


def main() -> None:
    from lore_why.cli.app import run

    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
