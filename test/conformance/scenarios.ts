/** Server scenarios that are not run, by "name generation", and why. Any other must pass, including one that a later suite adds. */
export const SKIPPED: [RegExp, string][] = [
  [
    /^(tools-call|elicitation|input-required-result|json-schema)-(?!unsupported-methods)/,
    "needs the suite's fixture tools",
  ],
  [/^(resources-read|resources-templates-read|prompts-get)/, "needs the suite's fixture resources or prompts"],
  [/^http-custom-header-/, "needs a tool with x-mcp-header parameters"],
  [/^(logging|completion)-|^resources-(un)?subscribe /, "tests a capability that the gateway does not declare"],
  [/^server-(session-lifecycle|sse-polling|sse-multiple-streams 2025)/, "tests sessions, and the gateway is stateless"],
];

/** The suite reports a check that lacks its fixture tool as a failure, in these words. */
export const lacksFixture = ({ errorMessage = "" }) =>
  errorMessage.startsWith("Not testable: server does not list the diagnostic tool");
