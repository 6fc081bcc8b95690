// What someone may do in one project. The session lists only what they may do in any.
import { useSession } from "../../accounts/session";

export function useMayRunIn(): (project: string) => boolean {
  const { role, projects } = useSession().access;
  const everywhere = role === "owner" || role === "admin" || role === "member";
  return (project) => everywhere || projects[project] === "member";
}
