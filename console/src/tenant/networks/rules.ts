// A security group's rules, as they are typed, sent and read.
import type { Tenant } from "../../api/clients";

export type InboundRule = Tenant<"InboundRule">;
export type Protocol = InboundRule["protocol"];

export const MOST_RULES = 64;
const ANYONE = "0.0.0.0/0";

export const PROTOCOL_NAMES: Record<Protocol, string> = {
  tcp: "TCP",
  udp: "UDP",
  icmp: "ICMP",
  any: "Any protocol",
};

export interface RuleDraft {
  protocol: Protocol;
  ports: string;
  /** One of `SOURCES`, or another group's name. */
  source: string;
  range: string;
  /** It is not shown, and is kept as it was. */
  description?: string | null;
}

/** No group can have one of these names. */
export const SOURCES = { anyone: "(anyone)", range: "(range)", own: "(own)" };

export function hasPorts({ protocol }: { protocol: Protocol }): boolean {
  return protocol === "tcp" || protocol === "udp";
}

export function draftOf(rule: InboundRule, group: string): RuleDraft {
  const { protocol, port, last_port, from, from_group, description } = rule;
  const ports = [port, last_port].filter((each) => each !== null).join("-");
  const rest = { protocol, ports, description };
  if (from_group) {
    return { ...rest, source: from_group === group ? SOURCES.own : from_group, range: "" };
  }
  if (from === ANYONE) return { ...rest, source: SOURCES.anyone, range: "" };
  return { ...rest, source: SOURCES.range, range: from ?? "" };
}

export const RULE_CHECKS = {
  ports: (text: string, rule: RuleDraft) =>
    !hasPorts(rule) || /^(\d{1,5}(\s*[-–]\s*\d{1,5})?)?$/.test(text.trim())
      ? null
      : "Enter a port, or a range such as 8000-8100.",
  range: (text: string, { source }: RuleDraft) =>
    source !== SOURCES.range || text.trim() ? null : "Enter an address or a range.",
};

export function ruleOf(draft: RuleDraft, group: string): InboundRule {
  const { protocol, source, description = null } = draft;
  const [port = null, last_port = null] =
    (hasPorts(draft) && draft.ports.match(/\d+/g)?.map(Number)) || [];
  const from =
    source === SOURCES.anyone ? ANYONE : source === SOURCES.range ? draft.range.trim() : null;
  const from_group = from !== null ? null : source === SOURCES.own ? group : source;
  return { protocol, port, last_port, from, from_group, description };
}

/** `TCP 8000–8100 from anyone`. */
export function describeRule(rule: InboundRule): string {
  const { protocol, port, last_port, from, from_group } = rule;
  const ports = port === null ? " on any port" : ` ${port}${last_port ? `–${last_port}` : ""}`;
  const source = from_group ? `leases with ${from_group}` : from === ANYONE ? "anyone" : from;
  return `${PROTOCOL_NAMES[protocol]}${hasPorts(rule) ? ports : ""} from ${source}`;
}
