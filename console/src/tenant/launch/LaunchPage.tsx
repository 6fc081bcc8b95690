// Loads what an order is chosen from, and then shows the form.
import { Store } from "lucide-react";
import { Panel } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import { isMachine } from "../../leases/products";
import { useProjects } from "../../members/projects";
import { Page } from "../../shell/Page";
import { useOffers, useTemplates } from "../queries";
import { LaunchForm } from "./LaunchForm";

const PODS_ONLY = {
  title: "Launch a pod",
  description: "A container with GPUs, SSH and a browser terminal.",
};
const ANY_PRODUCT = {
  title: "Launch",
  description: "Each offer says whether it is a pod, a virtual machine or a dedicated server.",
};

export default function LaunchPage() {
  const offers = useOffers();
  const projects = useProjects().query;
  const templates = useTemplates();
  const awaited = [offers, projects, templates].find(({ data }) => !data) ?? offers;
  return (
    <Page {...(offers.data?.some(isMachine) ? ANY_PRODUCT : PODS_ONLY)}>
      {offers.data?.length && projects.data && templates.data ? (
        <LaunchForm offers={offers.data} templates={templates.data} />
      ) : (
        <Panel>
          <Loaded<unknown> query={awaited} rows={6}>
            {() => <Empty icon={Store} title="Nothing is on sale yet" text="Come back soon." />}
          </Loaded>
        </Panel>
      )}
    </Page>
  );
}
