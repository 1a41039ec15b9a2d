import type { InteractionContext } from "../context/interaction-context.js";
import * as answers from "../handlers/answers.js";
import * as explanations from "../handlers/explanations.js";
import * as files from "../handlers/files.js";
import * as info from "../handlers/info.js";
import * as knowledge from "../handlers/knowledge.js";
import * as questionViews from "../handlers/question-views.js";
import * as requests from "../handlers/requests.js";
import * as review from "../handlers/review.js";
import * as tutorial from "../handlers/tutorial.js";
import type { FormSubmission, PrivateResponse } from "../platform/events.js";
import { runOnRealData } from "../results/private-results.js";
import * as schedules from "../schedules/schedule-handlers.js";
import * as complaints from "../threads/complaints.js";
import * as threads from "../threads/thread-handlers.js";
import type { ButtonAction, FormAction } from "./action-ids.js";
import type { CommandName } from "./command-list.js";

type ActionHandler<Args extends unknown[]> = (interaction: InteractionContext, ...args: Args) => PrivateResponse;

/** Refuses before a form or a confirmation is shown. The use cases check the permission themselves. */
function requireReviewer<Args extends unknown[]>(handler: ActionHandler<Args>): ActionHandler<Args> {
  return (interaction, ...args) => {
    interaction.session.assertPermission("review");
    return handler(interaction, ...args);
  };
}

/** Adapts a command handler, which takes an utterance id, to a button, which carries the utterance's handle. */
function withUtteranceHandle(handler: ActionHandler<[string]>): ActionHandler<string[]> {
  return (interaction, handle) => handler(interaction, interaction.getUtteranceByHandle(handle).id);
}

/** Each handler receives the text after the command name. `listSlashSubcommands` names the permission that each needs. */
export const COMMAND_HANDLERS: Record<CommandName, ActionHandler<[string]>> = {
  ask: requests.submitRequest,
  next: answers.showNextQuestion,
  status: info.showStatus,
  show: info.showUtterance,
  answer: runOnRealData,
  schedule: schedules.submitScheduleCommand,
  schedules: schedules.showSchedules,
  sources: info.showSources,
  knowledge: knowledge.showKnowledge,
  tutorial: (interaction) => tutorial.showTutorialLesson(interaction),
  mute: (interaction) => answers.setPersonMuted(interaction, true),
  unmute: (interaction) => answers.setPersonMuted(interaction, false),
  help: info.showHelp,
  review: review.showReview,
  rule: knowledge.submitKnowledgeRule,
  upload: (interaction, source) => files.openUploadForm(interaction, "upload", source),
  audit: (interaction, source) => files.openUploadForm(interaction, "audit", source),
  export: files.exportUtterances,
};

export const BUTTON_HANDLERS: Record<ButtonAction, ActionHandler<string[]>> = {
  answer: answers.submitAnswer,
  next: answers.showNextQuestion,
  stop: answers.stopFollowUps,
  open: questionViews.showQuestion,
  view: questionViews.showTableView,
  picture: questionViews.showExampleImage,
  example: questionViews.showExample,
  explain: explanations.openExplanationForm,
  ambiguous: explanations.openAmbiguityForm,
  confusing: explanations.flagAsConfusing,
  reading: explanations.showInterpretation,
  undo: explanations.undoInterpretation,
  erase: explanations.deleteExplanation,
  lesson: tutorial.showTutorialLesson,
  guess: tutorial.checkLessonAnswer,
  show: withUtteranceHandle(info.showUtterance),
  run: withUtteranceHandle(runOnRealData),
  retry: requests.retryRequest,
  "follow-up": threads.openFollowUpForm,
  intent: threads.selectMessageIntent,
  share: threads.submitRequestSharing,
  wrong: (interaction, handle) => complaints.submitComplaint(interaction, handle),
  complaint: complaints.openComplaintForm,
  withdraw: complaints.withdrawComplaint,
  schedule: schedules.openScheduleForm,
  unschedule: schedules.submitScheduleCancellation,
  knowledge: knowledge.showKnowledgePage,
  convention: knowledge.showKnowledge,
  "confirm-convention": knowledge.submitConventionConfirmation,
  "retract-convention": knowledge.submitConventionRetraction,
  queue: requireReviewer(review.showReviewQueue),
  review: requireReviewer(withUtteranceHandle(review.showReview)),
  approve: requireReviewer(review.approveProgram),
  supply: requireReviewer(review.openProgramEntryForm),
  override: requireReviewer(review.openOverrideForm),
  reword: requireReviewer(review.openRewordForm),
  split: requireReviewer(review.openRequestSplitForm),
  reopen: requireReviewer(review.reopenUtterance),
  discard: requireReviewer(review.discardUtterance),
  read: requireReviewer(review.markExplanationsRead),
};

export const FORM_HANDLERS: Record<FormAction, ActionHandler<[FormSubmission, ...string[]]>> = {
  explain: explanations.submitExplanation,
  ambiguous: explanations.submitAmbiguityForm,
  message: (interaction, form, handle) => threads.submitPrivateMessage(interaction, form, null, handle),
  "follow-up": (interaction, form, handle) => threads.submitPrivateMessage(interaction, form, "follow-up", handle),
  complaint: complaints.submitComplaintForm,
  schedule: schedules.submitScheduleForm,
  supply: requireReviewer(review.submitProgram),
  override: requireReviewer(review.submitApprovalOverride),
  reword: requireReviewer(review.submitRewording),
  upload: (interaction, form, source) => files.submitUpload(interaction, form, "upload", source),
  audit: (interaction, form, source) => files.submitUpload(interaction, form, "audit", source),
};
