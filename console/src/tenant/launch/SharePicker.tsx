// The choice of a share's size.
import { Alert, Text } from "@mantine/core";
import type { Term } from "../../billing/terms";
import { IsolationTerms } from "../storefront/IsolationTerms";
import type { Offer } from "../storefront/offers";
import { SizeCard } from "../storefront/SizeCard";
import { Choices } from "./Choices";
import classes from "./Launch.module.css";

interface Props {
  offer: Offer;
  term: Term;
  gpus: number;
  onChange: (gpus: number) => void;
}

export function SharePicker({ offer, term, gpus, onChange }: Props) {
  if (offer.sizes.length === 0) {
    return (
      <Alert color="yellow" role="note">
        No server can sell these shares yet. Choose another offer, or come back later.
      </Alert>
    );
  }
  // A size that is sold out can still be chosen: the count is seconds old, and under `team` it
  // leaves out the room on GPUs that the organisation already has.
  return (
    <div>
      <Text fw={500} mb={6}>
        Share of one GPU
      </Text>
      <Choices
        size="narrow"
        label="Share of one GPU"
        value={String(gpus)}
        onChange={(chosen) => onChange(Number(chosen))}
        choices={offer.sizes.map((size) => ({
          value: String(size.gpus),
          card: <SizeCard offer={offer} size={size} term={term} />,
        }))}
      />
      <Text size="xs" c="dimmed" mt={8}>
        {offer.isolation_terms.summary} A share costs the same busy or idle, and its CUDA contexts
        count against its memory.
      </Text>
      <details className={classes.terms}>
        <summary>What is and is not shared</summary>
        <IsolationTerms offer={offer} />
      </details>
    </div>
  );
}
