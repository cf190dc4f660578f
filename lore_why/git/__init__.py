"""Everything that lore asks of git. Its quirks are handled here and nowhere else."""
