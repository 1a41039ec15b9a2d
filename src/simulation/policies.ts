import { DEFAULT_POLICY, type Policy } from "../engine/policy.js";

/** Returns the paper's policy, with one of a domain's `baselines` as its search. The stop rule is still apel's. */
export function createPaperPolicy(baseline: string): Partial<Policy> {
  return {
    baseline,
    variants: false,
    lastCheck: false,
    value: "gain",
    perEffort: false,
    lookahead: false,
    routing: false,
    reuse: false,
    learnPeople: false,
    learnPrior: false,
    learnEffort: false,
    hardLabels: false,
  };
}

const POLICY_FLAG_LABELS = {
  variants: "variants",
  lastCheck: "the last check",
  perEffort: "dividing value by effort",
  lookahead: "two-step lookahead",
  routing: "routing to people",
  reuse: "reusing examples",
  learnPeople: "an error model for each person",
  learnPrior: "the learned prior",
  learnEffort: "fitting the effort model",
  hardLabels: "hard EM",
} as const;

export interface PolicyAblation {
  /** The field of `Policy` that it changes. */
  policyField: string;
  label: string;
  policy: Partial<Policy>;
}

/** Returns one ablation for each component of the default policy. */
export function listAblations(baseline: string): PolicyAblation[] {
  const flagAblations = Object.entries(POLICY_FLAG_LABELS).map(([policyField, name]) => {
    const isEnabled = DEFAULT_POLICY[policyField as keyof typeof POLICY_FLAG_LABELS];
    return { policyField, label: `${isEnabled ? "without" : "with"} ${name}`, policy: { [policyField]: !isEnabled } };
  });
  const value = DEFAULT_POLICY.value === "gain" ? "risk" : "gain";
  return [
    { policyField: "baseline", label: `with ${baseline} as the search`, policy: { baseline } },
    ...flagAblations,
    {
      policyField: "value",
      label: `with ${value === "risk" ? "value of information" : "information gain"}`,
      policy: { value },
    },
  ];
}
