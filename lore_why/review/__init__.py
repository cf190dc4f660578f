"""What a reviewer should know about a range of commits."""
