"""What git-ai's notes say of lines that lore cannot attribute itself."""
