// What every order form starts from, and the checks that do not depend on what is rented.
import { isPrepaid, type Term } from "../../billing/terms";
import { useNow } from "../../display/When";
import { parsePorts, parses, parseVariables, splitWords } from "../../forms/parsing";
import { refusePrivateKey } from "../../forms/PublicKeyField";
import { positiveAmount, unlessEmpty, type Rule } from "../../forms/rules";
import { required } from "../../forms/useApiForm";
import type { Product } from "../../leases/products";
import { useProjects } from "../../members/projects";
import { useMayRunIn } from "../organisation/access";
import { useSshKeys } from "../queries";
import { fieldsOf, NO_FITTINGS, OWN_IMAGE, type Draft } from "./order";
import { usualPeriod } from "./wish";

const FIELD_FOR = {
  registry_login: "username",
  unknown_image: "disk_image",
  image_deprecated: "disk_image",
  image_not_ready: "disk_image",
};

export function useProjectChoices() {
  const mayRunIn = useMayRunIn();
  return useProjects().options.filter(({ value }) => mayRunIn(value));
}

/** Counts the saved keys that would open an order. */
export function useSavedKeys(): (draft: Draft) => number {
  const keys = useSshKeys().data ?? [];
  return (draft) => keys.filter(({ project }) => !project || project === draft.project).length;
}

export function useOrderFields(
  productOf: (draft: Draft) => Product,
  termOf: (draft: Draft) => Term,
) {
  const now = useNow();
  const projects = useProjectChoices();
  const savedKeysOf = useSavedKeys();
  const blank: Draft = {
    ...fieldsOf(undefined),
    ...usualPeriod(now),
    ...NO_FITTINGS,
    offer: "",
    gpus: 1,
    public_address: false,
    nodes: 1,
    within: "region",
    region: "",
    later: false,
    term: "on_demand",
    bid: "",
    auto_renew: false,
    image: "",
    disk_image: "",
    hostname: "",
    user_data: "",
    name: "",
    project: (projects.find(({ label }) => label === "default") ?? projects[0])?.value ?? "",
    ssh_public_key: "",
    env: "",
    secrets: "",
    ports: "",
    on_exit: "keep",
    on_fault: "wait",
    username: "",
    password: "",
  };
  /** A field is not checked while it is hidden. */
  const onlyFor = (products: Product[], rule: Rule) => (text: string, draft: Draft) =>
    products.includes(productOf(draft)) ? rule(text) : null;
  const rules = {
    bid: (bid: string, draft: Draft) =>
      termOf(draft) === "interruptible" ? unlessEmpty(positiveAmount)(bid) : null,
    on_exit: (on_exit: Draft["on_exit"], draft: Draft) =>
      on_exit === "terminate" && productOf(draft) !== "metal" && isPrepaid(termOf(draft))
        ? "A lease on a fixed term or a reservation cannot terminate itself. Keep it running, or stop it."
        : null,
    image: (image: string, draft: Draft) =>
      productOf(draft) === "pod" && draft.template === OWN_IMAGE && !image.trim()
        ? "Name an image."
        : null,
    disk_image: onlyFor(["vm", "metal"], required("Choose an image.")),
    ssh_public_key: (text: string, draft: Draft) =>
      productOf(draft) !== "pod" && savedKeysOf(draft) === 0 && !(text + draft.user_data).trim()
        ? "Paste a key, or set up a login in the user data. Nobody could log in otherwise."
        : refusePrivateKey(text),
    command: onlyFor(["pod"], parses(splitWords)),
    env: onlyFor(["pod"], parses(parseVariables)),
    secrets: onlyFor(["pod"], parses(parseVariables)),
    http_ports: onlyFor(["pod", "vm"], parses(parsePorts)),
    ports: onlyFor(["pod", "vm"], parses(parsePorts)),
  };
  return { blank, rules, fieldFor: FIELD_FOR };
}
