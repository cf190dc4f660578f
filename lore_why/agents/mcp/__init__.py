"""The MCP server: lore's queries and notes as tools."""
