// The column that says whose a row is: which customer's to staff, and which project's to a customer.
import { isOperatorConsole } from "../api/clients";
import type { Column } from "../display/DataTable";
import { NameLink } from "../display/NameLink";
import { useProjects } from "./projects";

/** None, for a customer with one project. */
export function useOwnerColumn(): Column<{ org: string; project: string }> | false {
  const { projects, nameOf } = useProjects();
  if (isOperatorConsole)
    return { header: "Customer", cell: ({ org }) => <NameLink list="customers" id={org} /> };
  return projects.length > 1 && { header: "Project", cell: ({ project }) => nameOf(project) };
}
