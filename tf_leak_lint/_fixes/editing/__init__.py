"""What every change needs: the tree, its variables, its layout and its imports."""
