"""The comparison with a release allows what is promised, and nothing more."""

import unittest

import support
from comparison import answer_changes, row_shape, shape, without_wording

EVENT = {"event": "a", "precise": 1, "config": "0x1", "warnings": ["odd"],
         "conflict": {"register": "R", "reason": "why"}}


def changes(old, new, subcommand="encode", form="lines", **rest):
    same = {"status": 1, "explains": True}
    return list(answer_changes(subcommand, {**same, form: without_wording(old)},
                               {**same, form: new, **rest}))


class Comparison(unittest.TestCase):
    def test_keys_may_be_added_and_messages_reworded(self):
        now = {**EVENT, "new": 1, "warnings": ["strange"],
               "conflict": {"register": "R", "reason": "because", "new": 2}}
        self.assertEqual(changes([EVENT], [now]), [])

    def test_a_changed_value_fails(self):
        self.assertEqual(changes([EVENT], [{**EVENT, "config": "0x2"}]),
                         ["line[0].config was '0x1', and is '0x2'"])
        for change in ({"precise": True}, {"precise": "1"}, {"config": None}, {"conflict": []},
                       {"conflict": {"register": "S", "reason": "why"}}):
            self.assertTrue(changes([EVENT], [{**EVENT, **change}]), change)

    def test_a_dropped_key_fails(self):
        for key in EVENT:
            now = {other: value for other, value in EVENT.items() if other != key}
            self.assertEqual(changes([EVENT], [now]), [f"line[0].{key} is gone"])

    def test_a_vanished_message_fails(self):
        for change in ({"warnings": []}, {"warnings": [""]}, {"warnings": [None]},
                       {"conflict": {"register": "R", "reason": " "}}):
            self.assertTrue(changes([EVENT], [{**EVENT, **change}]), change)
        self.assertTrue(changes([EVENT], [EVENT], explains=False))

    def test_another_status_or_number_of_lines_fails(self):
        self.assertTrue(changes([EVENT], [EVENT], status=0))
        self.assertTrue(changes([EVENT], []))
        self.assertTrue(changes([EVENT], [EVENT, EVENT]))

    def test_a_list_may_only_gain_entries(self):
        a, b, c = ({"name": name, "kind": "event"} for name in "abc")
        self.assertEqual(changes([a, c], [a, b, c], "list"), [])
        self.assertIn("c is gone", changes([a, c], [a, b], "list"))
        self.assertTrue(changes([a, c], [c, a], "list"))
        self.assertTrue(changes([a], [{**a, "kind": "mask"}], "list"))

    def test_csv_may_only_gain_columns_at_the_end(self):
        old = [["1", "a", ""]]
        self.assertEqual(changes(old, [["1", "a", "", "new"]], "stat", "rows"), [])
        for new in ([["1", "a"]], [["1", "new", "a", ""]], [["2", "a", ""]], [], old * 2):
            self.assertTrue(changes(old, new, "stat", "rows"), new)

    def test_a_shape_keeps_types_and_labels(self):
        sample = {"event": "a", "ip": "0x1f", "pid": 7, "chain": ["0x1", "0x2"]}
        self.assertEqual(shape(sample), shape({**sample, "pid": 8, "chain": ["0x3"]}))
        for change in ({"event": "b"}, {"ip": "31"}, {"pid": "7"}, {"pid": True}, {"chain": [1]}):
            self.assertTrue(changes([shape(sample)], [shape({**sample, **change})]), change)
        self.assertEqual(row_shape(["12", "ns", "0.50%"]), ["N", "ns", "N.N%"])


if __name__ == "__main__":
    support.main()
