// Takes one file through a dry run to its import.
import {
  Alert,
  Button,
  Checkbox,
  FileButton,
  Group,
  NativeSelect,
  Stack,
  Text,
} from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { CircleCheck, FileUp, Info } from "lucide-react";
import { useRef, useState } from "react";
import { refresh } from "../../api/cache";
import { call, operatorApi, type Operator } from "../../api/clients";
import { isPassing } from "../../api/problem";
import { Panel } from "../../display/Panel";
import { Loading } from "../../display/states";
import { TextLink } from "../../display/TextLink";
import { plural } from "../../format/quantity";
import { followSession } from "../../forms/useAction";
import { base64Of } from "../controls/base64";
import { FORMATS, type ImportKind } from "./kinds";
import { countRows, Remarks, Rows } from "./Report";

const MOST_KIB = 512;

type Mark = Operator<"Import">["decimal_mark"];

interface Source {
  name: string;
  /** Read once, so that what is applied is what was checked. */
  bytes: Promise<string>;
  mark: Mark;
}

const MARKS = [
  { value: "", label: "As the file shows" },
  { value: "point", label: "Point: 1,234 is over a thousand" },
  { value: "comma", label: "Comma: 1,234 is a little over one" },
];

const linesOf = ({ message }: Error) => message.replace(/^base64: /, "").split(/\n+/);

export function Upload({ kind }: { kind: ImportKind }) {
  const forgetFile = useRef<() => void>(null);
  const [confirmed, setConfirmed] = useState(false);

  async function send({ bytes, mark }: Source, options: Partial<Operator<"Import">>) {
    const body = { base64: await bytes, decimal_mark: mark, ...options };
    return call(operatorApi.POST(`/operator/v1/imports/${kind}`, { body }));
  }
  const apply = useMutation({
    mutationFn: (source: Source) => send(source, { confirm_prices: confirmed }),
    onSuccess: () => void refresh(),
    onError: (error: Error) => followSession(error),
  });
  const check = useMutation({
    mutationFn: (source: Source) => send(source, { dry_run: true }),
    onMutate() {
      setConfirmed(false);
      apply.reset();
    },
    onError: (error: Error) => followSession(error),
    onSettled: () => forgetFile.current?.(),
  });

  const source = check.variables;
  const report = apply.data ?? check.data;
  const error = apply.error ?? check.error;
  const asksForMark = Boolean(source?.mark) || /decimal[ _-]mark/i.test(error?.message ?? "");
  const { result } = FORMATS[kind];
  return (
    <Panel
      flush
      title={source?.name ?? "Your file"}
      description={
        source
          ? report && countRows(report.rows)
          : `CSV as your spreadsheet saves it, up to ${MOST_KIB} KiB.`
      }
      actions={
        <FileButton
          accept=".csv,.tsv,.txt,text/csv,text/plain"
          resetRef={forgetFile}
          onChange={(file) =>
            file && check.mutate({ name: file.name, bytes: base64Of(file, MOST_KIB), mark: null })
          }
        >
          {(chooser) => (
            <Button
              {...chooser}
              variant={source ? "default" : "filled"}
              leftSection={<FileUp size={16} />}
            >
              {source ? "Choose another file" : "Choose a file"}
            </Button>
          )}
        </FileButton>
      }
    >
      <Stack p="md">
        {!source && (
          <Text c="dimmed">
            It is checked first, and nothing changes until you apply it. Then all of its rows are
            taken, or none.
          </Text>
        )}
        {check.isPending && <Loading />}
        {error && (
          <Remarks
            color="red"
            title={isPassing(error) ? "The server did not answer" : "Nothing was imported"}
            lines={linesOf(error)}
          />
        )}
        {source && asksForMark && !apply.isSuccess && (
          <NativeSelect
            label="Decimal mark"
            maw={320}
            data={MARKS}
            value={source.mark ?? ""}
            onChange={({ target }) =>
              check.mutate({ ...source, mark: (target.value || null) as Mark })
            }
          />
        )}
        {apply.isSuccess && (
          <Alert role="status" color="green" icon={<CircleCheck size={18} />}>
            The file was imported.{" "}
            <TextLink inline href={result.href}>
              {result.label}
            </TextLink>
            .
          </Alert>
        )}
        {source && report && !apply.isSuccess && (
          <>
            {report.ignored_columns.length > 0 && (
              <Alert
                role="note"
                color="blue"
                icon={<Info size={18} />}
                title="Some columns were not read"
              >
                {report.ignored_columns.map((name) => `“${name}”`).join(", ")}. If one is meant for
                a column below, rename it.
              </Alert>
            )}
            {report.doubts.length > 0 && (
              <Remarks color="yellow" title="Some prices look wrong" lines={report.doubts}>
                <Checkbox
                  mt="sm"
                  label="These prices are right"
                  checked={confirmed}
                  onChange={({ target }) => setConfirmed(target.checked)}
                />
              </Remarks>
            )}
            <Group justify="space-between">
              <Text role="status">This was a dry run. Nothing has changed yet.</Text>
              <Button
                disabled={report.doubts.length > 0 && !confirmed}
                aria-busy={apply.isPending}
                onClick={() => !apply.isPending && apply.mutate(source)}
              >
                Apply {plural(report.rows.length, "row")}
              </Button>
            </Group>
          </>
        )}
      </Stack>
      {report && <Rows rows={report.rows} />}
    </Panel>
  );
}
