"""Plants each change to an OpenAPI document."""

from stand_in import ProgramTest, body, list_of, nullable, query, record, ref, text


class ApiChanges(ProgramTest):
    def expect_named(self, *breaks: str) -> None:
        self.expect_breaks("tenant-api", *breaks)

    def test_a_route_is_gone_from_any_listener(self) -> None:
        for listener, document in self.documents.items():
            route = document["paths"]["/v1/leases"].pop("post")
            self.expect_breaks(f"{listener}-api", "the route POST /v1/leases is gone")
            document["paths"]["/v1/leases"]["post"] = route

    def test_an_operation_id_changes(self) -> None:
        self.routes["get"]["operationId"] = "leases"
        self.expect_named("GET /v1/leases: operationId changed from listLeases to leases")

    def test_a_status_changes(self) -> None:
        self.routes["post"]["responses"] = {"202": body(ref("Lease"))}
        self.expect_named("POST /v1/leases: status changed from 201 to 202")

    def test_a_media_type_changes(self) -> None:
        self.routes["get"]["responses"]["200"] = body(text(), "text/csv")
        self.expect_named("GET /v1/leases: reply 200 changed media type from JSON to text/csv")

    def test_a_parameter_is_gone(self) -> None:
        self.routes["get"]["parameters"] = []
        self.expect_named("GET /v1/leases: parameter query state is gone")

    def test_parameters_are_required(self) -> None:
        self.routes["get"]["parameters"][0]["required"] = True
        self.routes["get"]["parameters"].append(query("org", text(), required=True))
        self.expect_named("GET /v1/leases: parameter query state became required",
                          "GET /v1/leases: parameter query org is new and required")

    def test_request_values_are_gone(self) -> None:
        self.routes["get"]["parameters"][0]["schema"] = text("active")
        self.fields("Order")["term"] = nullable(text("on_demand", "yearly"))
        self.expect_named("GET /v1/leases: parameter query state no longer takes the value ended",
                          "request field Order.term no longer takes the value monthly")

    def test_fields_are_gone_at_any_depth(self) -> None:
        del self.fields("Order")["name"], self.fields("Mount")["path"]
        del self.fields("Lease")["tags"], self.fields("Gpu")["model"]
        self.expect_named("request field Order.name is gone", "request field Mount.path is gone",
                          "reply field Lease.tags is gone", "reply field Gpu.model is gone")

    def test_request_fields_are_required(self) -> None:
        self.fields("Order")["region"] = text()
        self.records["Order"]["required"] += ["region", "quota"]
        self.expect_named("request field Order.region is new and required",
                          "request field Order.quota became required")

    def test_a_request_field_refuses_null(self) -> None:
        self.fields("Order")["name"] = text()
        self.expect_named("request field Order.name no longer takes null")

    def test_a_body_is_gone_or_new_and_required(self) -> None:
        self.routes["get"]["requestBody"] = self.routes["post"].pop("requestBody")
        self.expect_named("POST /v1/leases: request body is gone",
                          "GET /v1/leases: request field gpus is new and required")

    def test_reply_fields_become_optional_or_nullable(self) -> None:
        self.records["Lease"]["required"].remove("state")
        self.fields("Gpu")["model"] = nullable(text())
        self.fields("Lease")["tags"] = list_of(nullable(text()))
        self.expect_named("reply field Lease.state became optional",
                          "reply field Gpu.model became nullable",
                          "reply field Lease.tags[] became nullable")

    def test_types_change(self) -> None:
        self.fields("Order").update(gpus={"type": "integer"}, name=nullable(text("a")),
                                    mounts=ref("Mount"))
        self.fields("Lease")["id"] = text()
        self.routes["get"]["responses"]["200"] = body(ref("Lease"))
        self.expect_named("request field Order.gpus changed type from number to integer",
                          "request field Order.name changed type from string to (a)",
                          "request field Order.mounts changed type from @Mount[] to @Mount",
                          "reply field Lease.id changed type from string/id to string",
                          "GET /v1/leases: reply 200 changed type from @Lease[] to @Lease")

    def test_a_record_that_goes_both_ways_is_held_to_both_rules(self) -> None:
        self.records["Quota"]["required"] = ["nodes"]
        self.expect_named("request field Quota.nodes became required",
                          "reply field Quota.gpus became optional")

    def test_another_record_cannot_hide_a_break(self) -> None:
        self.records["Receipt"] = record([], **self.fields("Lease"))
        self.records["Receipt"]["required"] = ["id"]
        self.routes["post"]["responses"]["201"] = body(ref("Receipt"))
        self.expect_named("reply field Lease (now Receipt).state became optional")

    def test_additions_break_nothing(self) -> None:
        self.routes["put"] = {**self.routes["post"], "operationId": "putLease"}
        self.routes["get"]["parameters"].append(query("org", text()))
        self.records["Filter"] = record([], name=text())
        self.routes["get"]["requestBody"] = body(ref("Filter"))
        self.records["Login"] = record(["user"], user=text())
        self.fields("Order").update(login=nullable(ref("Login")),
                                    term=nullable(text("monthly", "on_demand", "yearly")))
        self.fields("Lease").update(region=text(), state=text("active", "ended", "queued"))
        self.records["Lease"]["required"].append("region")
        self.expect_only_stale()

    def test_taking_more_and_giving_less_variety_break_nothing(self) -> None:
        self.records["Order"]["required"] = []
        self.fields("Mount")["path"] = nullable(text())
        self.fields("Lease").update(state=text("active"), replaces=ref("Lease"))
        self.records["Lease"]["required"].append("tags")
        self.expect_only_stale()

    def test_a_record_may_be_renamed(self) -> None:
        self.records["Attachment"] = self.records.pop("Mount")
        self.fields("Order")["mounts"] = list_of(ref("Attachment"))
        self.expect_only_stale()

    def test_wording_and_order_are_not_facts(self) -> None:
        self.routes["get"]["summary"] = "List them"
        self.fields("Lease")["state"] = {**text("ended", "active"), "description": "Now."}
        self.assertEqual(self.expect(0), "")

    def test_a_schema_with_no_rule_is_refused(self) -> None:
        self.fields("Order")["gpus"]["maximum"] = 8
        self.assertIn("no rule for the schema", self.expect(2))
