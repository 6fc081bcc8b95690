// What has been said in a chat, with what each reply used and cost.
import { Group, Loader, Text } from "@mantine/core";
import { MessagesSquare } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import { Empty } from "../../display/states";
import { useNow } from "../../display/When";
import { formatExactMoney } from "../../format/money";
import { formatNumber, plural } from "../../format/quantity";
import { formatDuration, formatMillis } from "../../format/time";
import { costOf } from "../../inference/prices";
import classes from "./Transcript.module.css";
import type { Turn } from "./useChat";

const LONG_WAIT_SECONDS = 2;
const NEAR_THE_END_PX = 40;

function Waiting({ since }: { since: number }) {
  const seconds = (useNow(500) - since) / 1000;
  return (
    <Group gap="xs" wrap="nowrap">
      <Loader size={14} flex="none" />
      <Text c="dimmed">
        {seconds < LONG_WAIT_SECONDS
          ? "Waiting for the first token."
          : `Waiting for ${formatDuration(seconds)}. The model may be busy, or starting a replica, which can take minutes. Your request keeps its place.`}
      </Text>
    </Group>
  );
}

function describeEnd({ state, offer, counts, firstTokenMs, isCutShort }: Turn): string {
  const parts = [
    state === "stopped" && "Stopped",
    state === "failed" && "Broken off",
    isCutShort && "Cut off at the token limit",
    counts &&
      `${plural(counts.input_tokens, "input token")} (${formatNumber(counts.cached_tokens)} cached)`,
    counts && plural(counts.output_tokens, "output token"),
    counts &&
      !offer.dedicated &&
      formatExactMoney(costOf(offer.price_per_million, counts), offer.currency),
    !counts && !offer.dedicated && firstTokenMs !== undefined && "What was generated is charged",
    firstTokenMs !== undefined && `First token in ${formatMillis(firstTokenMs)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

function Exchange({ turn }: { turn: Turn }) {
  const isRunning = turn.state === "running";
  return (
    <>
      <article className={classes.message} data-own aria-label="You">
        <Text fw={600}>You</Text>
        <Text className={classes.text}>{turn.prompt}</Text>
      </article>
      <article className={classes.message} aria-label="Reply" aria-busy={isRunning}>
        <Text fw={600}>{turn.offer.name}</Text>
        {isRunning && turn.firstTokenMs === undefined && <Waiting since={turn.askedAt} />}
        {turn.reasoning && (
          <details open className={classes.reasoning}>
            <summary>Reasoning</summary>
            <Text className={classes.text}>{turn.reasoning}</Text>
          </details>
        )}
        {turn.text && <Text className={classes.text}>{turn.text}</Text>}
        {!isRunning && (
          <Text size="xs" c="dimmed" mt={4}>
            {describeEnd(turn)}
          </Text>
        )}
      </article>
    </>
  );
}

export function Transcript({ turns }: { turns: Turn[] }) {
  const box = useRef<HTMLDivElement>(null);
  // It follows a reply as it grows, unless the reader has scrolled back.
  const follows = useRef(true);
  useLayoutEffect(() => {
    follows.current = true;
  }, [turns.length]);
  useLayoutEffect(() => {
    if (follows.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [turns]);

  return (
    <div
      ref={box}
      role="log"
      aria-label="Chat"
      tabIndex={0}
      className={classes.transcript}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        follows.current = scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PX;
      }}
    >
      {turns.length === 0 && (
        <Empty
          icon={MessagesSquare}
          title="No messages yet"
          text="The chat is not saved. It goes when you leave this page."
        />
      )}
      {turns.map((turn) => (
        <Exchange key={turn.id} turn={turn} />
      ))}
    </div>
  );
}
