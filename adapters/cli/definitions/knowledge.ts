import type { Command } from "commander";

const loadCommands = (): Promise<typeof import("../commands/requests/knowledge.js")> =>
  import("../commands/requests/knowledge.js");

export function defineKnowledgeCommands(program: Command): void {
  const knowledge = program.command("knowledge").description("list the team's conventions and rules, or change one");

  knowledge
    .command("list", { isDefault: true })
    .description("list conventions and rules with their numbers")
    .option("--source <name>", "only this source")
    .option("--json", "print JSON")
    .action(async (options) => (await loadCommands()).runKnowledgeListCommand(options));

  knowledge
    .command("explain")
    .description("show a convention's evidence, and the requests that depend on it")
    .argument("<number>")
    .action(async (id) => (await loadCommands()).runKnowledgeExplainCommand(id));

  knowledge
    .command("add")
    .description("write a required filter or a named metric, as a query on one table")
    .argument("<source>")
    .argument("<query>", "such as \"SELECT * FROM orders WHERE status <> 'refunded'\"")
    .option("--term <term>", "only for requests that have this term, such as revenue")
    .action(async (source, query, { term }) => (await loadCommands()).runKnowledgeAddCommand(source, query, term));

  knowledge
    .command("import")
    .description("add a model's descriptions, tests and metrics to a source's settings, and audit its verified queries")
    .argument("<source>")
    .argument("<file>", "a dbt manifest.json or target directory, or a Snowflake or Apache Ossie YAML file")
    .option("--approve", "verify its queries on your word, without asking anybody")
    .action(async (source, file, options) => (await loadCommands()).runKnowledgeImportCommand(source, file, options));

  knowledge
    .command("confirm")
    .description("make a convention a rule, which cards no longer ask about")
    .argument("<number>")
    .action(async (id) => (await loadCommands()).runKnowledgeConfirmCommand(id));

  knowledge
    .command("retract")
    .description("stop applying a convention or rule, and reopen the requests that depend on it")
    .argument("<number>")
    .action(async (id) => (await loadCommands()).runKnowledgeRetractCommand(id));
}
