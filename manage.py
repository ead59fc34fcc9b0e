#!/usr/bin/env python
from cbvir.cli import main

if __name__ == "__main__":
    main()
