import Mustache from "mustache";
import { readYamlTemplateFile } from "../templates.js";
import type { ModelPrompt } from "./model-types.js";

/** A file under templates/prompts. */
export interface PromptTemplate extends ModelPrompt {
  /** Alternative instructions. Each fills `{{style}}` for an equal share of the samples. */
  styles?: string[];
}

export function loadPromptTemplate(name: string): PromptTemplate {
  return readYamlTemplateFile(`prompts/${name}.yaml`) as PromptTemplate;
}

export function renderPrompt(name: string, view: object): ModelPrompt {
  const { system, user } = loadPromptTemplate(name);
  const renderText = (text: string): string => Mustache.render(text, view, {}, { escape: String }).trim();
  return { system: renderText(system), user: renderText(user) };
}
