// Why a metal node is not on sale: trouble that needs a person, or whatever holds back a ready one.
import { Alert } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { sentence } from "../../api/problem";
import { TextLink } from "../../display/TextLink";
import { LIVE_MS, nodeQuery } from "../queries";
import type { MetalNode } from "./metal";

export function OffSale({ node: { id, stage, trouble } }: { node: MetalNode }) {
  const isReady = stage === "ready";
  const node = useQuery({ ...nodeQuery(id), enabled: isReady, refetchInterval: LIVE_MS }).data;
  const reasons = trouble ? [trouble] : (isReady && node?.off_sale_reasons) || [];
  if (reasons.length === 0) return null;
  return (
    <Alert
      role="status"
      color={trouble ? "red" : "yellow"}
      icon={<TriangleAlert size={18} />}
      title={`This server is off sale${trouble ? " until somebody has seen to it" : ""}`}
    >
      {reasons.map(sentence).join(" ")}{" "}
      <TextLink inline href={`/nodes/${id}`}>
        See its node and its repairs
      </TextLink>
    </Alert>
  );
}
