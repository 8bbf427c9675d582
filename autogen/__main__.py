from autogen.cli import main

main()
