<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE resources [<!ENTITY app "Atlas">]>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <string name="authority" translatable="false">org example atlas</string>
    <!-- On a button -->
    <string name="open">Open the map</string> <!-- keep it short -->
    <string name="alias">@string/open</string>
    <string name="quoted">"It's  here "</string>
    <string name="wrapped">Don\'t say \"no\"
        to me.\nTry again&#8230;</string>
    <string name="styled">Hello <b>dear</b> <xliff:g id="name" example="Ann">%1$s</xliff:g>, 100%% of &app; &amp; more</string>
    <string name="page"><![CDATA[Read <a href=\"https://example.org\">the guide</a> first]]></string>
    <string name="empty"/>
    <color name="ink">#112233</color>
    <plurals name="maps">
        <item quantity="one">%d map</item>
        <item quantity="other">%d maps</item>
    </plurals>
    <string-array name="sizes">
        <item>Small</item>
        <item>@string/open</item>
    </string-array>
</resources>
