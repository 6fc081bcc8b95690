// The steps from an empty install to the first sale.
import { Button, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Operator } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { CopyBlock } from "../../display/Copy";
import { TextLink } from "../../display/TextLink";
import { Allowed } from "../controls/Allowed";
import { NewCustomer } from "../customers/NewCustomer";
import { AddNode } from "../nodes/AddNode";
import { NewOffer } from "../offers/OfferForms";

type Overview = Operator<"Overview">;

export interface Step {
  title: string;
  done: boolean;
  text: ReactNode;
  action: (look: { variant: string }) => ReactNode;
}

function WaysIn({ pending }: { pending: number }) {
  const { url, sign_up, sends_mail } = useStorefront();
  if (pending > 0)
    return (
      <>
        Someone has signed up.{" "}
        <TextLink inline href="/customers?standing=pending">
          Approve them
        </TextLink>
        .
      </>
    );
  if (sign_up === "closed")
    return "Sign-ups are closed, so create a customer and invite its owner.";
  return (
    <>
      <Text mb="xs">
        Create one and invite its owner, or send people to your storefront to sign up.
        {!sends_mail && (
          <>
            {" "}
            Until you set up a mail server, their verification links wait in the{" "}
            <TextLink inline href="/mail">
              outbox
            </TextLink>
            .
          </>
        )}
      </Text>
      <CopyBlock what="storefront address" value={url} />
    </>
  );
}

export function stepsOf(overview: Overview, nodes: number): Step[] {
  return [
    {
      title: "Name your cloud",
      done: overview.has_brand,
      text: "Your name, logo, colour and terms go on the storefront, mail and invoices.",
      action: (look) => (
        <Allowed to="administer_cloud">
          <Button {...look} component={Link} href="/brand">
            Set up brand
          </Button>
        </Allowed>
      ),
    },
    {
      title: "Add a GPU node",
      done: overview.nodes_on_sale > 0,
      text:
        nodes > 0 ? (
          <>
            A node has joined, but none is on sale.{" "}
            <TextLink inline href="/nodes">
              See why
            </TextLink>
            .
          </>
        ) : (
          "One command on the GPU host joins it. It needs no inbound connection from this server."
        ),
      action: (look) => <AddNode {...look} />,
    },
    {
      title: "Put an offer on sale",
      done: overview.offers_on_sale > 0,
      text: "Set a price per GPU-hour. It appears on your storefront at once, with live availability.",
      action: (look) => <NewOffer {...look} />,
    },
    {
      title: "Bring in a customer",
      done: overview.organisations > overview.pending_organisations,
      text: <WaysIn pending={overview.pending_organisations} />,
      action: (look) => <NewCustomer {...look} />,
    },
    {
      title: "Make the first sale",
      done: overview.has_sold,
      text: "Customers pay ahead, unless you give them a credit limit. Add credit on the customer’s page, and they can launch a pod.",
      action: (look) => (
        <Button {...look} component={Link} href="/customers">
          Go to customers
        </Button>
      ),
    },
  ];
}
