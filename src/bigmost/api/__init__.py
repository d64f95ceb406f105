"""The objects that `import bigmost` offers to scripts and notebooks."""
