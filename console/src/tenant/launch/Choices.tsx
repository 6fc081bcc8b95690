// One choice among a few, each shown as a card.
import { Radio } from "@mantine/core";
import type { ReactNode } from "react";
import classes from "./Launch.module.css";

interface Props {
  label: string;
  value?: string;
  onChange: (value: string) => void;
  size?: "wide" | "narrow";
  choices: { value: string; card: ReactNode }[];
}

export function Choices({ label, value, onChange, size, choices }: Props) {
  return (
    <div role="radiogroup" aria-label={label} className={classes.choices} data-size={size}>
      {choices.map((choice) => (
        <label key={choice.value} className={classes.choice}>
          <Radio
            name={label}
            size="xs"
            mt={2}
            checked={choice.value === value}
            onChange={() => onChange(choice.value)}
          />
          <div>{choice.card}</div>
        </label>
      ))}
    </div>
  );
}
