from hmmcourse.cli import main

main(prog_name="hmmcourse")
