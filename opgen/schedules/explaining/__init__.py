"""What a schedule explains a launch with. It is given a `Launch`, and gives an `Account`."""
