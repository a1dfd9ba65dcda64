// A Conformkit driver that validates Judgment Packs. Run `npm install` here, then:
//   conformkit run SPEC -k documents:: --driver 'exec:node driver.mjs SPEC/schema/judgment-pack-core.schema.json'
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

const ajv = addFormats(new Ajv({ strict: false }));
const matchesSchema = ajv.compile(JSON.parse(readFileSync(process.argv[2], "utf8")));

// The carrier layer (§2.1). JSON.parse lets a repeated member through, so the names are counted too.
function parse(base64) {
  const text = new TextDecoder("utf-8", { fatal: true }).decode(Buffer.from(base64, "base64"));
  let kept = -1; // The reviver is also called for the root.
  const pack = JSON.parse(text, function (_, value) {
    if (!Array.isArray(this)) kept += 1;
    return value;
  });
  const written = text.replace(/"(?:[^"\\]|\\.)*"/g, "").split(":").length - 1;
  if (written !== kept) throw new SyntaxError("a member name is repeated");
  return pack;
}

const evidenceIn = (when) =>
  when ? [when.evidenceRequirement, ...(when.conditions ?? [when.condition]).flatMap(evidenceIn)] : [];

// The semantic layer (§3.3): ids are unique, references resolve, and each required extension has a value.
function isCoherent(pack, required) {
  const clauses = [...pack.rules, ...(pack.exceptions ?? [])];
  const references = {
    outcomes: [pack.fallbackOutcome, ...clauses.map((each) => each.outcome)],
    rules: clauses.map((each) => each.targetRule),
    exceptions: [],
    sources: clauses.flatMap((each) => each.sourceRefs),
    evidenceRequirements: [
      ...evidenceIn(pack.applicability),
      ...clauses.flatMap((each) => evidenceIn(each.when).concat(each.evidenceRequirementRefs)),
    ],
  };
  const resolves = Object.entries(references).every(([collection, used]) => {
    const items = pack[collection] ?? [];
    const ids = new Set(items.map((item) => item.id));
    return ids.size === items.length && used.every((id) => id === undefined || ids.has(id));
  });
  const owners = [pack, pack.decision, pack.metadata, pack.escalation, ...Object.keys(references).flatMap((c) => pack[c])];
  return resolves && required.every((name) => owners.some((owner) => name in (owner?.extensions ?? {})));
}

function validate({ pack: bytes, supported_extensions: supported }) {
  let pack;
  try {
    pack = parse(bytes);
  } catch {
    return { result: "invalid", layer: "carrier" };
  }
  if (!matchesSchema(pack)) return { result: "invalid", layer: "structural" };
  const required = pack.metadata?.requiredExtensions ?? [];
  if (!isCoherent(pack, required)) return { result: "invalid", layer: "semantic" };
  return { result: required.every((name) => supported.includes(name)) ? "valid" : "unsupported", layer: "semantic" };
}

// The protocol: one line in, one line out. Only the scenarios that `capabilities` covers will come.
const answers = {
  hello: () => ({
    type: "ready",
    protocol: 1,
    name: "ajv-example",
    version: "1.0.0",
    specs: { "judgment-pack": "0.2.0-draft" },
    capabilities: ["jps-validate"],
  }),
  play: ({ id, scenario }) => ({ type: "observation", id, observation: validate(scenario) }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  console.log(JSON.stringify(answers[message.type](message)));
}
