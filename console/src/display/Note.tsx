// Words from the server, whose only markup is backquotes.
import { Mono } from "./Copy";

export function Note({ children }: { children: string }) {
  return children.split("`").map((part, at) => (at % 2 ? <Mono key={at}>{part}</Mono> : part));
}
