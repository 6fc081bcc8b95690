// Reads and replaces what each model of server is held to.
import { useQuery } from "@tanstack/react-query";
import { call, everyPage, operatorApi, type Operator } from "../../api/clients";

export type Baseline = Operator<"MetalBaseline">;

export function useMetalBaselines() {
  return useQuery({
    queryKey: ["metal-baselines"],
    queryFn: () =>
      everyPage((query) =>
        call(operatorApi.GET("/operator/v1/metal-baselines", { params: { query } })),
      ),
  });
}

/** An empty one is removed. */
export function setBaseline(body: Baseline) {
  return call(operatorApi.PUT("/operator/v1/metal-baselines", { body }));
}
