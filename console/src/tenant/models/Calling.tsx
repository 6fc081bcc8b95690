// How to call a model from a program.
import { NativeSelect, Stack, Tabs, Text } from "@mantine/core";
import { useState } from "react";
import { useCan } from "../../accounts/session";
import { CopyBlock } from "../../display/Copy";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { snippetsFor } from "./snippets";

export function Calling({ models }: { models: string[] }) {
  const [chosen, setChosen] = useState("");
  const model = models.includes(chosen) ? chosen : (models[0] ?? "");
  const baseUrl = `${location.origin}/openai/v1`;
  const snippets = Object.entries(snippetsFor(baseUrl, model));
  const key = useCan()("administer") ? (
    <TextLink inline href="/api-keys">
      an API key
    </TextLink>
  ) : (
    "an API key from one of your admins"
  );
  return (
    <Panel
      title="Using the API"
      actions={
        models.length > 1 && (
          <NativeSelect
            aria-label="Model of the example"
            size="xs"
            data={models}
            value={model}
            onChange={({ target }) => setChosen(target.value)}
          />
        )
      }
    >
      <Stack gap="xs">
        <Text>Give any OpenAI client this base URL, and {key}.</Text>
        <CopyBlock what="base URL" value={baseUrl} />
        <Tabs defaultValue="curl" keepMounted={false}>
          <Tabs.List mb="xs">
            {snippets.map(([language]) => (
              <Tabs.Tab key={language} value={language}>
                {language}
              </Tabs.Tab>
            ))}
          </Tabs.List>
          {snippets.map(([language, snippet]) => (
            <Tabs.Panel key={language} value={language}>
              <CopyBlock what={`${language} example`} value={snippet} />
            </Tabs.Panel>
          ))}
        </Tabs>
      </Stack>
    </Panel>
  );
}
