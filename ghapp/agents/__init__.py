"""The MCP server through which coding agents share memories."""
