// The wipes that keep capacity off sale. Nothing, while there are none.
import { Alert } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { call, sharedApi } from "../../api/clients";
import { Panel } from "../../display/Panel";
import { Failed } from "../../display/states";
import { WipeTable } from "../../storage/WipeTable";

export function FailedWipes() {
  const query = { result: "failed", limit: 1 } as const;
  const { data, error, refetch } = useQuery({
    queryKey: ["wipe-receipts", "any failed"],
    queryFn: () => call(sharedApi.GET("/v1/wipe-receipts", { params: { query } })),
  });
  if (error && !data) {
    return (
      <Panel flush title="Failed wipes">
        <Failed error={error} retry={() => void refetch()} />
      </Panel>
    );
  }
  if (!data?.items.length) return null;
  return (
    <>
      <Alert color="red" icon={<TriangleAlert size={18} />} title="Some data is not yet erased">
        Each wipe below is tried again, and its capacity stays off sale until it works. The agent’s
        log has the cause.
      </Alert>
      <Panel flush>
        <WipeTable result="failed" />
      </Panel>
    </>
  );
}
