"""One file per model family, behind the interface in `base`. `catalog` names them."""
