"""What students and teachers put round an essay, as two separate sets of forms.

Tune the prose rules on `development`. Whoever changes those rules does not read the `held_out`
files, or their figures would say nothing about forms that nobody foresaw.

A model wrote both sets. Every name and source in them is invented.
"""
