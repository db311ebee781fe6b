from verimodal.cli.main import main

main()
