// The map's key. Each entry counts its GPUs, and filters the map to them.
import { Tooltip, UnstyledButton } from "@mantine/core";
import { formatNumber } from "../../format/quantity";
import { ALL_CONDITIONS, CONDITIONS, type Condition } from "./conditions";
import { Eighths } from "./Eighths";
import classes from "./Legend.module.css";

interface Props {
  counts: Record<Condition, number>;
  chosen: string;
  onChoose: (condition: string) => void;
}

export function Legend({ counts, chosen, onChoose }: Props) {
  return (
    <div className={classes.legend} role="group" aria-label="Legend, and filter by GPU state">
      {ALL_CONDITIONS.map((condition) => {
        const { label, meaning, icon: Icon, colour } = CONDITIONS[condition];
        return (
          <Tooltip key={condition} label={meaning} multiline maw={260} openDelay={300}>
            <UnstyledButton
              className={classes.entry}
              aria-pressed={chosen === condition}
              onClick={() => onChoose(chosen === condition ? "" : condition)}
            >
              <span className={classes.name}>
                <Icon size={14} color={`var(--mantine-color-${colour}-text)`} /> {label}
              </span>{" "}
              <span className={classes.count}>{formatNumber(counts[condition])}</span>
              <Eighths condition={condition} shares={condition === "leased" ? [8] : []} />
            </UnstyledButton>
          </Tooltip>
        );
      })}
    </div>
  );
}
