// The public front page: prices, what is shared, and what support promises.
import { Button, Group, SimpleGrid, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import { ArrowRight, Container, ReceiptText, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useSession } from "../../accounts/session";
import { useStorefront } from "../../brand/storefront";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { isMachine } from "../../leases/products";
import { useOffers, useTiers } from "../queries";
import { TierTable } from "../tickets/TierTable";
import { IsolationTerms } from "./IsolationTerms";
import { kindOf, sellsTerms, type Offer } from "./offers";
import { PriceList } from "./PriceList";
import { PublicFrame } from "./PublicFrame";
import classes from "./Storefront.module.css";

const FEATURES = [
  {
    icon: Container,
    title: "Any image",
    text: "Start from a template, or bring any container image from a public or private registry.",
  },
  {
    icon: SquareTerminal,
    title: "SSH or the browser",
    text: "Every pod has SSH, a browser terminal, logs and charts, with nothing added to the image.",
  },
  {
    icon: ReceiptText,
    title: "Invoices that add up",
    text: "Billing starts once you can log in. Each line opens down to the events that it sums.",
  },
];

function Section(props: { title: string; intro?: string; children: ReactNode }) {
  return (
    <section className={classes.section}>
      <h2>{props.title}</h2>
      <p>{props.intro}</p>
      {props.children}
    </section>
  );
}

/** It claims only what is true of every offer. */
function headlineFor(offers: Offer[]): string {
  const [first] = offers;
  if (!first) return "GPUs for rent";
  if (offers.every(({ terms_only }) => terms_only)) return "GPUs, reserved for you";
  if (offers.some(({ terms_only }) => terms_only)) return "GPUs, on demand or reserved";
  const alike = offers.every(({ billed_by }) => billed_by === first.billed_by);
  return alike ? `GPUs, billed by the ${first.billed_by}` : "GPUs, on demand";
}

function Hero({ offers }: { offers: Offer[] }) {
  const { user } = useSession();
  const { brand, sign_up } = useStorefront();
  const signsUp = !user && sign_up !== "closed";
  return (
    <div className={classes.hero}>
      <h1>{brand.tagline ?? headlineFor(offers)}</h1>
      <p>
        {offers.some(isMachine)
          ? `Rent ${brand.name}’s GPUs, work on them over SSH, and `
          : `Launch a container on ${brand.name}’s GPUs, work in it over SSH or in your browser, and `}
        {offers.some(sellsTerms) ? "see the whole cost before you start" : "pay only while it runs"}
        .
      </p>
      <Group justify="center">
        <Button
          component={Link}
          href={signsUp ? "/sign-up" : "/launch"}
          size="md"
          rightSection={<ArrowRight size={18} />}
        >
          {signsUp ? "Create an account" : offers.some(isMachine) ? "Launch" : "Launch a pod"}
        </Button>
      </Group>
    </div>
  );
}

export function StorefrontPage() {
  const offers = useOffers();
  const kindsOnSale = new Map(offers.data?.map((offer) => [kindOf(offer).id, offer]));
  return (
    <PublicFrame title="GPU cloud">
      <Hero offers={offers.data ?? []} />
      <Section
        title="Prices"
        intro="Prices, before tax, and resources are for each GPU, or for the smallest share. Availability is live."
      >
        <Panel flush>
          <Loaded query={offers}>{(all) => <PriceList offers={all} />}</Loaded>
        </Panel>
      </Section>
      <SimpleGrid className={classes.section} cols={{ base: 1, sm: 3 }} spacing="xl">
        {FEATURES.map(({ icon: Icon, title, text }) => (
          <div key={title}>
            <ThemeIcon variant="light" size={40} mb="sm">
              <Icon size={20} />
            </ThemeIcon>
            <Title order={2}>{title}</Title>
            <Text c="dimmed" mt={4}>
              {text}
            </Text>
          </div>
        ))}
      </SimpleGrid>
      {kindsOnSale.size > 0 && (
        <Section title="What is and is not shared" intro="Each offer names one of these.">
          <Stack>
            {[...kindsOnSale].map(([kind, offer]) => (
              <div key={kind} id={kind}>
                <Panel title={kindOf(offer).name} description={offer.isolation_terms.summary}>
                  <IsolationTerms offer={offer} />
                </Panel>
              </div>
            ))}
          </Stack>
        </Section>
      )}
      <Section title="Support" intro="Each clock runs only in its tier’s hours.">
        <Panel flush>
          <Loaded query={useTiers()}>{(tiers) => <TierTable tiers={tiers} />}</Loaded>
        </Panel>
      </Section>
    </PublicFrame>
  );
}
