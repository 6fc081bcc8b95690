// Signs the browser in to a pod's HTTP port, and goes there.
import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Unlink } from "lucide-react";
import { useEffect } from "react";
import { useSearchParams } from "wouter";
import { OrganisationChoice } from "../../accounts/OrganisationChoice";
import { call, tenantApi } from "../../api/clients";
import { describeError } from "../../api/problem";
import { Loading } from "../../display/states";
import { TextLink } from "../../display/TextLink";
import { CardPage } from "../../shell/CardPage";

const MOST_TRIES = 4;
const WITHIN_MS = 10_000;

/** A browser that refuses the port's cookie is sent straight back here, over and over. */
function stopIfLooping() {
  const earlier = JSON.parse(sessionStorage.getItem("port tries") ?? "[]") as number[];
  const tries = [...earlier.filter((time) => Date.now() - time < WITHIN_MS), Date.now()];
  sessionStorage.setItem("port tries", JSON.stringify(tries));
  if (tries.length > MOST_TRIES) throw new Error("Allow cookies for the pod’s address.");
}

export default function OpenPortPage() {
  const [params] = useSearchParams();
  const id = params.get("lease") ?? "";
  const body = { port: Number(params.get("port")), path: params.get("path") ?? undefined };
  const { mutate, error } = useMutation({
    async mutationFn() {
      const { url } = await call(
        tenantApi.POST("/v1/leases/{id}/links", { params: { path: { id } }, body }),
      );
      stopIfLooping();
      location.replace(url);
    },
  });
  useEffect(() => mutate(), [mutate]);
  return (
    <CardPage
      title={error ? "The port cannot be opened" : `Opening port ${body.port}`}
      icon={error ? Unlink : undefined}
      intro={error && describeError(error)}
      footer={<TextLink href={`/leases/${encodeURIComponent(id)}`}>Go to the lease</TextLink>}
    >
      {error ? (
        <>
          <OrganisationChoice />
          <Button onClick={() => mutate()}>Try again</Button>
        </>
      ) : (
        <Loading />
      )}
    </CardPage>
  );
}
