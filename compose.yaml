# Answers and takes notes over MCP, while the host scans. See docs/mcp.md.
name: lore
services:
  lore:
    build: .
    user: "${LORE_USER:?set it to the output of id -u and id -g, as 1000:1000}"
    environment:
      LORE_MCP_TOKEN: "${LORE_MCP_TOKEN:?set it to a random token}"
    command: ["--allow-host", "lore"]
    ports:
      - "127.0.0.1:8765:8765"
    # The same path as on the host, so that an agent's absolute paths hold.
    working_dir: "${LORE_REPO:?set it to the absolute path of the repository}"
    volumes:
      - type: bind
        source: "${LORE_REPO}"
        target: "${LORE_REPO}"
        read_only: true
        bind: { create_host_path: false }
      - type: bind
        source: "${LORE_REPO}/.lore"
        target: "${LORE_REPO}/.lore"
        bind: { create_host_path: false }
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    restart: unless-stopped
