"""Which way each signal points. The labels give its weight, but cannot turn it around.

A weight starts from here, so a signal that few labels show keeps about this much. Others start from nothing.
"""

_FOR = """
held search_odds search_chance search_rank alike_followed same_line names_alike siblings share_of_all lists_all
lists_nearest declarations catalogue paths names_held written_elsewhere like_siblings share_held link_odds values_held
same_names cell says_default says_minimum full_name renamed as_import was_flag names_source resolves moved link
repository_path own_name others_work near_miss verbatim agreement alike lines_held edited_alike others_got_it
odds_followed streak with_this_title named_after_it
own_version came_together company_moved only_values proved
"""
_AGAINST = """
missed dormant routine names_missed values_missed files_missed lines_missed spread less_used elsewhere_in_file
others_listed old_name other_package same_format sibling_file rest_of_remark source_deleted bare without_ending copies
change_size files_left
"""
_DOUBTS = """
of_the_past of_a_version example written_now left_to_machines unlike_siblings local in_comment imported among_tests
other_names other_thing separate_builds sample_data never_moved unreleased wider_edit chosen closer_partner repointed
passed_over has_new_too patch_release in_code_block in_address absolute was_sample many_dead only_comments from_sample
untranslated unregistered
"""
DIRECTIONS = (
    dict.fromkeys(_FOR.split(), 0.5) | dict.fromkeys(_AGAINST.split(), -0.5) | dict.fromkeys(_DOUBTS.split(), -1.5)
)
