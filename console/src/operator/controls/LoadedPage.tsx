// The page of one thing, whose title is not known until it has loaded.
import type { UseQueryResult } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { Loaded } from "../../display/states";
import { Page } from "../../shell/Page";

type PageProps = ComponentProps<typeof Page>;

interface Props<Data> extends Pick<PageProps, "title" | "back"> {
  query: UseQueryResult<Data>;
  heading: (data: Data) => Omit<PageProps, "children">;
  children: (data: Data) => ReactNode;
}

export function LoadedPage<Data>({ query, heading, children, ...page }: Props<Data>) {
  return (
    <Page {...page} {...(query.data && heading(query.data))}>
      <Loaded query={query} rows={6}>
        {children}
      </Loaded>
    </Page>
  );
}
