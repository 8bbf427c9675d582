from autogen.cli import main

main(prog_name="autogen")
