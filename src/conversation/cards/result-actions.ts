import { isRealDataAllowedInChat, isVerified } from "../../application/real-data.js";
import type { UtteranceView } from "../../engine/views.js";
import { getOrCreateUtteranceHandle } from "../../store/chat/handles.js";
import type { ChatContext } from "../context/chat-context.js";
import { createButtonRows, createOptionalNote } from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { CardPart } from "../platform/card.js";
import { createButton } from "../routing/action-ids.js";

/** Returns the buttons under a result in `channel`, after a warning if a complaint about it is unresolved. */
export function createResultActionParts(chat: ChatContext, view: UtteranceView, channel: string): CardPart[] {
  const handle = getOrCreateUtteranceHandle(chat.store, view.id);
  return [
    ...createOptionalNote([view.complaints.some(({ isResolved }) => !isResolved) && formatPhrase("complaint.warning")]),
    ...createButtonRows([
      isVerified(view) && chat.application.hasModel && createButton("followUp", "follow-up", handle),
      isVerified(view) &&
        isRealDataAllowedInChat(chat.getScope(channel), view.source) &&
        createButton("schedule", "schedule", handle),
      createButton("wrong", "wrong", handle),
    ]),
  ];
}
