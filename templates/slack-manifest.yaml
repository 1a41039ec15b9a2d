# Paste this at https://api.slack.com/apps under "Create New App", "From a manifest".
display_information:
  name: apel
  description: Turns a request in words into verified SQL by asking colleagues about tiny examples
features:
  app_home:
    # People ask in this tab. Pictures and exports arrive there too, since a private message cannot have a file.
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: apel
    always_online: false
  slash_commands:
    - command: /apel
      description: Ask for a query, or help to verify one
      usage_hint: ask Which customers spent the most? | next | status | help
      should_escape: true
oauth_config:
  scopes:
    bot:
      - commands # /apel
      - app_mentions:read # questions that mention the bot
      - im:history # questions by direct message
      - chat:write # cards and receipts
      - channels:history # replies under cards, in public channels that the bot was invited to
      - groups:history # the same in private channels
      - channels:read # whether a channel is public, so that its requests may be offered in others
      - files:read # files that owners upload
      - files:write # pictures and exports
      - im:write # the direct message that carries them
      - users:read # names, so that people can be thanked without being notified
settings:
  event_subscriptions:
    bot_events:
      - app_mention
      - message.im
      - message.channels
      - message.groups
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
