import { getAt } from "../../../collections.js";
import type { HostedObjectOptions, Sandbox } from "../../../sandbox/sandbox.js";
import { type Domain, type HostedDomain, isRefusedProgram } from "../../domain.js";
import { DEFAULT_QUERY_TIMEOUT_MS, type SourceData } from "../../source-data.js";
import type { SqlDefinition } from "../catalog/definition.js";
import { readFileVersion } from "./file-version.js";

/** Returns the domain that `options` describe, with its queries on the real data moved to processes of their own. */
export function openSqlDomainProxy(
  sandbox: Sandbox,
  options: Omit<HostedObjectOptions, "module"> & { setup: SqlDefinition },
): Domain {
  const { hasData, origin } = options.setup;
  const hosted = sandbox.createProxy<HostedDomain>({ ...options, module: "domains/sql/open.js" });
  const data = sandbox.createProxy<SourceData>({
    ...options,
    module: "domains/sql/real-data/source-data.js",
    readsRealData: true,
  });
  const dataMethods: SourceData & Pick<Domain, "runOnSource"> = {
    runPrograms: data.runPrograms,
    queryResults: data.queryResults,
    checkAssumptions: (checks, timeoutMs) => {
      // The checks of a small file take less time than starting a process.
      const isQuick = !hasData || ("path" in origin && readFileVersion(origin.path).isSmall);
      return (isQuick ? hosted : data).checkAssumptions(checks, timeoutMs);
    },
    runOnSource: async (programs, maxRows, timeoutMs = DEFAULT_QUERY_TIMEOUT_MS) => {
      const admissions = await hosted.admit(programs);
      const admitted = admissions.flatMap((admission) => (isRefusedProgram(admission) ? [] : admission.program));
      const outputs = await data.runPrograms(admitted, { maxRows, timeoutMs });
      return admissions.map((admission) =>
        isRefusedProgram(admission) ? admission : getAt(outputs, admitted.indexOf(admission.program)),
      );
    },
  };
  return Object.setPrototypeOf(dataMethods, hosted);
}
