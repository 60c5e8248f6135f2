"""Reading a source's messages into what is learned from them."""
