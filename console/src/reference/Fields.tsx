// Parameters, or a record's fields. Nested records open on request, so one may contain itself.
import { UnstyledButton } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import type { Records } from "./document";
import { Note } from "../display/Note";
import classes from "./Reference.module.css";
import { fieldsOf, innermost, typeName, type Field } from "./schemas";

interface Context {
  records: Records;
  /** A reply has every field, whatever the document requires of a request with that record. */
  inReply?: boolean;
}

export function Fields({ fields, ...context }: { fields: Field[] } & Context) {
  const rank = (field: Field) => Number(!context.inReply && !field.required);
  return (
    <ul className={classes.fields}>
      {fields
        .toSorted((a, b) => rank(a) - rank(b))
        .map((field) => (
          <FieldRow key={field.name} field={field} {...context} />
        ))}
    </ul>
  );
}

function FieldRow({ field, ...context }: { field: Field } & Context) {
  const [open, setOpen] = useState(false);
  const choices = innermost(field.schema, context.records).enum;
  const nested = fieldsOf(field.schema, context.records);
  return (
    <li>
      <div className={classes.signature}>
        <code>{field.name}</code> <span>{typeName(field.schema)}</span>{" "}
        {field.required && !context.inReply && <strong>required</strong>}
      </div>
      {field.description && (
        <p>
          <Note>{field.description}</Note>
        </p>
      )}
      {choices && (
        <p>
          <Note>{`One of \`${choices.join("`, `")}\`.`}</Note>
        </p>
      )}
      {nested.length > 0 && (
        <UnstyledButton
          className={classes.fold}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          {open ? <ChevronDown size={14} /> : <ChevronRight size={14} />} Fields of {field.name}
        </UnstyledButton>
      )}
      {open && <Fields fields={nested} {...context} />}
    </li>
  );
}
