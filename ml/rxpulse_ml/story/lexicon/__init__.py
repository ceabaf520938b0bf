"""Known wordings of symptoms and known names of drugs. They are hints to the network, not its limit."""
