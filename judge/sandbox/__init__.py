"""The trusted side of the sandbox: starts runners, exchanges messages with them and terminates them."""
